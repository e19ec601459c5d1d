"""Guardrails and the secret guard."""
