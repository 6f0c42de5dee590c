from .slangtorch import loadModule

__all__ = ["loadModule"]
