schema_version: 1
discovery_config:
  skillsRoots: [skills]
  ignore: [nothing]
targets:
  - id: skill:release
    path: skills/release/SKILL.md
    content_hash: abc
    public_surface:
      frontmatter: {name: release}
    eval_files: [skills/release/evals/evals.json]
