"""What every layer speaks. Paths are POSIX strings that start at the repository root, which itself is ""."""
