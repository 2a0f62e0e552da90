"""The game in a browser: a server on `kc_play`'s sessions, and the page in `page/`."""
