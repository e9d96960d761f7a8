"""Evidence for a new task is positive. Written by benchmarks/fit_boundaries.py."""

WEIGHTS = {
    "adjust": -0.81,
    "also": -1.98,
    "answer": -3.52,
    "begin": -0.14,
    "but": -1.51,
    "chore": -0.54,
    "closed": 1.28,
    "closed_question": -0.60,
    "committed": 1.20,
    "correction": -5.00,
    "degree": -1.18,
    "each_further_known_term": -1.20,
    "each_known_term": -0.45,
    "each_new_term": 0.61,
    "error_output": -3.01,
    "fault_report": 0.38,
    "halt": -0.36,
    "length": 1.41,
    "long_pause": 1.08,
    "names_a_part": 0.11,
    "names_nothing": -1.78,
    "new_names": 1.17,
    "next": 0.72,
    "open_question": -0.59,
    "opinion": -2.51,
    "other_area": 0.89,
    "pointer": -3.23,
    "queued": -5.00,
    "reaction": -2.52,
    "relapse": -5.01,
    "revision": -1.18,
    "same_area": -0.62,
    "several_clauses": 0.09,
    "share_of_known_terms": -3.39,
    "start": -1.36,
    "statement": -0.75,
    "switch": 9.00,
    "three_new_terms": 0.13,
    "took_leave": 1.35,
    "undo": -2.16,
    "unfinished": -0.83,
    "verb": -0.22,
    "whole_project": 1.97,
    "wish": -0.72,
}
WORD_WEIGHTS = """
first:adjust=-0.2 first:also=-0.1 first:article=0.3 first:auxiliary=-0.4 first:begin=0.7
first:chore=0.2 first:common=-0.7 first:filler=-0.3 first:next=0.5 first:not=-0.4
first:part=0.3 first:question=0.3 first:topic=-0.6 first:verb=-0.4 has:a=-0.5
has:all=0.1 has:an=-0.1 has:can_you=0.3 has:every=0.4 has:how=-0.2
has:i=-0.4 has:my=0.5 has:our=0.1 has:the=-0.7 has:what=0.1
has:when=-0.3 has:where=-0.3 has:why=-0.2 has:一个=0.2 has:什么=0.5
has:帮我=0.4 has:把=-0.5 role:adjust=-0.7 role:also=-0.6 role:article=-0.3
role:ask=-0.4 role:assent=-0.5 role:auxiliary=-0.6 role:begin=0.8 role:chore=0.3
role:common=-0.9 role:degree=-0.1 role:fault=-0.5 role:halt=0.3 role:next=-0.1
role:not=-0.6 role:number=0.5 role:part=1.0 role:pointer=-0.3 role:project=0.1
role:refusal=-0.5 role:revision=0.5 role:subject=-0.7 role:topic=-1.2 role:undo=0.2
role:verb=0.4 role:wish=-0.7 role:works=0.3
"""
