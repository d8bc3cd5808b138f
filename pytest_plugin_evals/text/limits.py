"""Sizes past which input is refused. The manual's page on limits lists them."""

MEGABYTE = 1024 * 1024
TEXT_BYTES = 2 * MEGABYTE
RECORD_BYTES = 64 * MEGABYTE
NESTING = 200
YAML_ALIAS_GROWTH = 100_000
PATTERN_SECONDS = 0.5
