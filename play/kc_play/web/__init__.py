"""The game in a browser: a server on `kc_play`'s tables, and the page in `page/`."""
