"""Evidence for a new task is positive. Written by benchmarks/fit_boundaries.py."""

WEIGHTS = {
    "adjust": -0.78,
    "also": -2.04,
    "answer": -3.52,
    "begin": -0.14,
    "but": -1.54,
    "chore": -0.52,
    "closed": 1.36,
    "closed_question": -0.61,
    "committed": 1.22,
    "correction": -5.00,
    "degree": -1.08,
    "each_further_known_term": -1.21,
    "each_known_term": -0.40,
    "each_new_term": 0.64,
    "error_output": -3.01,
    "fault_report": 0.35,
    "halt": -0.44,
    "length": 1.43,
    "long_and_new": 1.50,
    "long_pause": 1.12,
    "names_a_part": 0.13,
    "names_nothing": -1.82,
    "new_names": 1.26,
    "next": 0.82,
    "open_question": -0.54,
    "opinion": -2.51,
    "other_area": 0.93,
    "pointer": -3.30,
    "queued": -5.00,
    "reaction": -2.54,
    "relapse": -5.01,
    "revision": -1.10,
    "same_area": -0.65,
    "several_clauses": 0.18,
    "share_of_known_terms": -3.34,
    "start": -1.43,
    "statement": -0.78,
    "switch": 9.00,
    "three_new_terms": 0.20,
    "took_leave": 1.45,
    "undo": -2.12,
    "unfinished": -0.84,
    "verb": -0.25,
    "whole_project": 1.98,
    "wish": -0.75,
}
WORD_WEIGHTS = """
first:adjust=-0.2 first:also=-0.2 first:article=0.3 first:auxiliary=-0.4 first:begin=0.7
first:chore=0.2 first:common=-0.6 first:filler=-0.3 first:next=0.5 first:not=-0.4
first:part=0.3 first:pointer=-0.1 first:question=0.4 first:topic=-0.7 first:verb=-0.4
has:a=-0.5 has:all=0.2 has:can_you=0.2 has:every=0.4 has:how=-0.2
has:i=-0.5 has:my=0.5 has:our=0.1 has:the=-0.7 has:what=0.1
has:when=-0.3 has:where=-0.3 has:一个=0.3 has:什么=0.5 has:帮我=0.5
has:把=-0.4 role:adjust=-0.7 role:also=-0.7 role:article=-0.4 role:ask=-0.4
role:assent=-0.5 role:auxiliary=-0.7 role:begin=0.8 role:chore=0.3 role:common=-0.8
role:fault=-0.4 role:halt=0.2 role:next=-0.1 role:not=-0.6 role:number=0.5
role:part=1.0 role:pointer=-0.4 role:project=0.1 role:refusal=-0.4 role:revision=0.6
role:subject=-0.7 role:topic=-1.2 role:undo=0.3 role:verb=0.5 role:wish=-0.8
role:works=0.4
"""
