"""Servers, senders and data that the tests share."""
