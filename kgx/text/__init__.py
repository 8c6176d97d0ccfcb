"""Files and streams, read into sentences with source offsets."""
