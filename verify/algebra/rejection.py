"""How the kernel says no."""


class Rejected(Exception):
    """The certificate does not prove its claim. This says nothing about the claim itself."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)
