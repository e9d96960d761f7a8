"""Written by `python -m benchmarks.search_fitting`."""

WEIGHTS = {
    "short_request": {
        "constant": -6.319,
        "cosine": 5.753,
        "evidence": 3.734,
        "title_covered": 1.314,
        "rival": -0.823,
        "specificity": 0.161,
        "topics_lacking": -0.781,
        "shared_names": -2.17,
    },
    "long_request": {
        "constant": -5.848,
        "cosine": 7.386,
        "evidence": 1.214,
        "title_covered": 0.463,
        "rival": -6.204,
        "request_covered": 0.717,
        "spelling": 1.426,
    },
    "large_library": {
        "constant": -4.738,
        "cosine": 5.327,
        "evidence": 0.984,
        "title_covered": 0.139,
        "rival": -4.88,
        "request_covered": 0.966,
        "spelling": 0.827,
        "crowd": -1.71,
    },
}
