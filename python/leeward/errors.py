"""What the package raises, besides ValueError and TypeError for bad arguments."""


class Error(RuntimeError):
    """A net, a file or a device has failed, or the engine is closed or in another call."""


class Stopped(Error):
    """Engine.stop() has ended a call that has no result without its end."""
