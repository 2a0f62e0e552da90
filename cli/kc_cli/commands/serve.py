"""`kc serve`."""


def serve() -> None:
    raise NotImplementedError
