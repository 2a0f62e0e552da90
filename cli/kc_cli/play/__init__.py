"""The terminal game: one `Session`, behind a line-by-line front end and a full-screen one."""
