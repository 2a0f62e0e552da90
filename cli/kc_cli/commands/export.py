"""`kc export`."""


def export() -> None:
    raise NotImplementedError
