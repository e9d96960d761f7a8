"""Evidence for a new task is positive. Written by benchmarks/fit_boundaries.py."""

WEIGHTS = {
    "adjust": -0.89,
    "also": -2.00,
    "answer": -3.52,
    "begin": -0.17,
    "but": -1.95,
    "chore": -0.77,
    "closed": 1.28,
    "closed_question": -0.60,
    "committed": 1.20,
    "correction": -5.00,
    "degree": -1.21,
    "each_further_known_term": -1.20,
    "each_known_term": -0.44,
    "each_new_term": 0.76,
    "error_output": -3.01,
    "fault_report": 0.04,
    "halt": 0.24,
    "length": 1.43,
    "long_pause": 1.08,
    "names_a_part": 0.17,
    "new_names": 1.25,
    "next": 0.72,
    "open_question": -0.61,
    "opinion": -2.51,
    "other_area": 0.85,
    "pointer": -3.19,
    "queued": -5.00,
    "reaction": -2.52,
    "relapse": -6.00,
    "revision": -1.17,
    "same_area": -0.66,
    "several_clauses": 0.08,
    "share_of_known_terms": -3.37,
    "start": -2.24,
    "statement": -0.72,
    "switch": 9.00,
    "three_new_terms": -0.05,
    "took_leave": 1.62,
    "undo": -2.23,
    "unfinished": -0.83,
    "verb": -0.21,
    "whole_project": 1.98,
    "wish": -0.75,
}
WORD_WEIGHTS = """
first:adjust=-0.2 first:also=-0.1 first:article=0.3 first:auxiliary=-0.4 first:begin=0.7
first:common=-0.7 first:filler=-0.2 first:next=0.4 first:not=-0.3 first:part=0.4
first:question=0.4 first:topic=-0.5 first:verb=-0.3 has:a=-0.5 has:all=0.1
has:an=-0.2 has:can_you=0.2 has:every=0.4 has:how=-0.2 has:i=-0.4
has:my=0.5 has:our=0.1 has:the=-0.7 has:when=-0.3 has:where=-0.3
has:why=-0.2 has:一个=0.2 has:什么=0.5 has:帮我=0.5 has:把=-0.4
role:adjust=-0.6 role:also=-0.6 role:article=-0.3 role:ask=-0.4 role:assent=-0.4
role:auxiliary=-0.6 role:begin=0.8 role:common=-0.9 role:degree=-0.1 role:fault=-0.3
role:halt=0.2 role:next=-0.1 role:not=-0.6 role:number=0.4 role:part=0.9
role:pointer=-0.3 role:project=0.1 role:refusal=-0.5 role:revision=0.5 role:subject=-0.7
role:topic=-0.6 role:undo=0.2 role:verb=0.4 role:wish=-0.7 role:works=0.3
"""
