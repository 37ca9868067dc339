"""Answers `signatures` with what reflection knows of the code. mumt reads the texts."""
