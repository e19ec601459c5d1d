"""Bringing in what other tools stored: dmag, lex, AI Dimag and dmx."""
