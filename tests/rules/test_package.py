import pytest

TOKEN = "Hv7mQ2xK" + "9pLw4RtzC8dN"
PORTABLE = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
MANIFESTS = {
    "tile.json": {"name": "acme/kit", "version": "1.0.0", "skills": {"release": {"path": "skills/release/SKILL.md"}}},
    ".tessl-plugin/plugin.json": {"name": "acme/kit", "version": "1.0.0", "description": "Kit.", "skills": ["skills"]},
    ".claude-plugin/plugin.json": {"name": "kit", "skills": "${CLAUDE_PLUGIN_ROOT}/skills"},
    ".codex-plugin/plugin.json": {"name": "kit", "skills": "./skills/"},
    ".cursor-plugin/plugin.json": {"name": "kit", "skills": ["./skills/*"]},
    "plugin.json": {"$schema": PORTABLE, "name": "kit"},
    "package.json": {"name": "kit", "keywords": ["opencode-plugin"], "exports": {".": "./skills/release/SKILL.md"}},
}


@pytest.mark.parametrize("path", MANIFESTS)
def test_each_manifest_needs_its_name_and_its_paths(repo, path):
    repo.write(path, MANIFESTS[path])
    assert repo.codes("package") == ([] if path == "plugin.json" else ["missing-path"])
    repo.skill(manifest=False)
    assert repo.verdict("package").outcome == "passed"
    repo.write(path, {key: value for key, value in MANIFESTS[path].items() if key != "name"})
    assert repo.codes("package") == ["missing-key"]


@pytest.mark.parametrize("path", ["plugin.json", "package.json", "tile.json"])
def test_a_file_of_the_same_name_for_another_tool_is_no_manifest(repo, path):
    repo.write(path, {"name": "map", "main": "gone.js", "tilejson": "3.0.0"})
    assert repo.verdicts("package") == []


def test_all_manifests_share_one_item_and_a_disagreement_is_advice(repo):
    repo.skill(manifest=False)
    for path, manifest in MANIFESTS.items():
        repo.write(path, manifest)
    assert repo.verdict("package").findings == ()
    repo.write(".claude-plugin/plugin.json", {"name": "kit", "version": "2.0.0"})
    assert (repo.verdict("package").outcome, repo.codes("package")) == ("passed", ["manifests-disagree"])


def test_a_path_outside_the_plugin_fails_although_it_exists(repo):
    repo.skill(manifest=False)
    repo.write("kit/.claude-plugin/plugin.json", {"name": "kit", "skills": "../skills"})
    assert repo.codes("package") == ["path-outside"]


@pytest.mark.parametrize("path", [".claude-plugin/plugin.json", ".mcp.json", "hooks/hooks.json"])
def test_settings_that_do_not_parse_fail(repo, path):
    repo.write(".claude-plugin/plugin.json", {"name": "kit"})
    repo.write(path, '{\n"a": }')
    assert [finding.place for finding in repo.findings("package")] == [f"{path}:2"]


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("mcpServers", {"t": {"env": {"API_KEY": "{}"}}}),
        ("mcpServers", {"t": {"headers": {"Authorization": "Bearer {}"}}}),
        ("mcpServers", {"t": {"args": ["serve", "--api-key", "{}"]}}),
        ("mcpServers", {"t": {"args": ["--token={}"]}}),
        ("mcpServers", {"t": {"url": "https://mcp.shop-tools.io/sse?api_key={}"}}),
        ("hooks", {"Stop": [{"hooks": [{"command": "NOTIFY_TOKEN={} ./notify.sh"}]}]}),
    ],
)
def test_a_literal_credential_fails_unprinted_and_a_reference_passes(repo, key, settings):
    manifest = repo.write(".claude-plugin/plugin.json", {"name": "kit", key: settings})
    template = manifest.read_text()
    manifest.write_text(template.replace("{}", TOKEN))
    result = repo.pytest()
    assert "literal credential" in result.output
    assert TOKEN not in result.output
    manifest.write_text(template.replace("{}", "${SECRET}"))
    assert repo.codes("package") == []


def test_the_name_of_a_key_file_is_no_credential(repo):
    repo.write(".claude-plugin/plugin.json", {"name": "kit", "mcpServers": {"t": {"env": {"SSH_KEY": "id_ed25519"}}}})
    assert repo.codes("package") == []


def test_the_inventory_is_in_the_report(repo):
    repo.skill()
    repo.write(".mcp.json", {"mcpServers": {"tracker": {"command": "tracker"}}})
    repo.write("hooks/hooks.json", {"version": 1, "hooks": {"stop": [{"command": "true"}]}})
    repo.write("commands/tag.md")
    (plugin,) = repo.report()["plugins"]
    assert [plugin[key] for key in ("skills", "hooks", "servers", "commands")] == [
        ["release"],
        ["stop"],
        ["tracker"],
        ["tag"],
    ]


@pytest.mark.parametrize(("value", "codes"), [("opensesame", ["literal-credential"]), ("changeme", []), ("$DB_PW", [])])
def test_any_literal_under_a_passwords_name_fails(repo, value, codes):
    repo.write(".claude-plugin/plugin.json", {"name": "kit", "mcpServers": {"t": {"env": {"DB_PASSWORD": value}}}})
    assert repo.codes("package") == codes


def test_a_hooks_script_exists_and_a_skills_policy_parses(repo):
    repo.skill()
    repo.write("hooks/hooks.json", {"hooks": {"Stop": [{"command": "sh ${CLAUDE_PLUGIN_ROOT}/scripts/stop.sh"}]}})
    repo.write("skills/release/agents/openai.yaml", "policy: [")
    assert repo.codes("package") == ["unreadable", "missing-path"]
    repo.write("scripts/stop.sh")
    assert repo.codes("package") == ["unreadable"]
