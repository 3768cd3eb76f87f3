"""Errors whose messages are written for the user, and so are shown without a traceback."""


class RaytaxoError(Exception):
    """Something that raytaxo can explain."""


class InputError(RaytaxoError, ValueError):
    """The caller's terms, file or options cannot be used."""


class LimitError(InputError):
    """The input is past a stated limit."""


class ModelError(RaytaxoError):
    """A policy, encoder or spaCy pipeline is missing or damaged."""


class AdvisorError(RaytaxoError):
    """The advisor's server is down, or refuses the key or the question."""
