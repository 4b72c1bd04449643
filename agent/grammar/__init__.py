"""Rhino's YAML, compiled to one automaton that serves audio, text and linting."""

from agent.grammar.automaton import Grammar, Match, State
from agent.grammar.context import Context, GrammarError, load_context
from agent.grammar.syntax import Rule

__all__ = ["Context", "Grammar", "GrammarError", "Match", "Rule", "State", "load_context"]
