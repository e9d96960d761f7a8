"""Evidence for a new task is positive. Written by benchmarks/fit_boundaries.py."""

WEIGHTS = {
    "adjust": -0.90,
    "also": -2.01,
    "answer": -3.52,
    "begin": -0.19,
    "but": -1.95,
    "chore": -0.68,
    "closed": 1.28,
    "closed_question": -0.52,
    "committed": 1.15,
    "correction": -5.00,
    "degree": -1.30,
    "each_further_known_term": -1.20,
    "each_known_term": -0.40,
    "each_new_term": 0.70,
    "error_output": -3.01,
    "fault_report": -0.02,
    "halt": 0.24,
    "length": 1.43,
    "long_pause": 1.07,
    "names_a_part": 0.11,
    "new_names": 1.23,
    "next": 0.71,
    "open_question": -0.64,
    "opinion": -2.51,
    "other_area": 0.92,
    "pointer": -3.18,
    "queued": -5.00,
    "reaction": -2.52,
    "relapse": -6.00,
    "revision": -1.17,
    "same_area": -0.62,
    "several_clauses": 0.14,
    "share_of_known_terms": -3.36,
    "start": -2.14,
    "statement": -0.70,
    "switch": 9.00,
    "three_new_terms": 0.02,
    "took_leave": 1.53,
    "undo": -2.22,
    "unfinished": -0.83,
    "verb": -0.23,
    "wish": -0.70,
}
WORD_WEIGHTS = """
first:adjust=-0.2 first:also=-0.1 first:article=0.3 first:auxiliary=-0.3 first:begin=0.6
first:common=-0.6 first:filler=-0.3 first:next=0.4 first:not=-0.4 first:part=0.4
first:question=0.3 first:topic=-0.6 first:verb=-0.3 has:a=-0.5 has:an=-0.3
has:every=0.4 has:how=-0.2 has:i=-0.4 has:my=0.5 has:our=0.1
has:the=-0.7 has:when=-0.3 has:where=-0.3 has:why=-0.1 has:一个=0.2
has:什么=0.5 has:帮我=0.5 has:把=-0.4 role:adjust=-0.6 role:also=-0.5
role:article=-0.2 role:ask=-0.5 role:assent=-0.4 role:auxiliary=-0.6 role:begin=0.8
role:common=-0.9 role:degree=-0.2 role:fault=-0.3 role:halt=0.2 role:next=-0.2
role:not=-0.6 role:number=0.4 role:part=1.0 role:pointer=-0.3 role:refusal=-0.4
role:revision=0.5 role:subject=-0.6 role:topic=-0.6 role:undo=0.1 role:verb=0.4
role:wish=-0.6 role:works=0.3
"""
