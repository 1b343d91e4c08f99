"""Nearword over HTTP."""
