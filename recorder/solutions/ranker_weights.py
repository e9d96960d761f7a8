"""Written by `python -m benchmarks.search_fitting`."""

WEIGHTS = {
    "short_request_small_library": {
        "constant": -6.66,
        "cosine": 4.649,
        "evidence": 4.475,
        "title_covered": 2.402,
        "rival": -0.246,
        "specificity": 0.119,
        "topics_lacking": -0.537,
        "shared_names": -1.571,
        "asks_for_more": -0.557,
    },
    "long_request_small_library": {
        "constant": -5.243,
        "cosine": 6.071,
        "evidence": 1.276,
        "title_covered": 0.48,
        "rival": -5.685,
        "request_covered": 0.873,
        "spelling": 1.225,
    },
    "short_request_large_library": {
        "constant": -6.338,
        "cosine": 5.806,
        "evidence": 2.395,
        "title_covered": 1.792,
        "rival": -10.277,
        "request_covered": 2.41,
        "spelling": 0.658,
        "shared_names": -1.3,
    },
    "long_request_large_library": {
        "constant": -3.919,
        "cosine": 5.011,
        "evidence": 0.523,
        "title_covered": 0.344,
        "rival": -3.865,
        "request_covered": 0.612,
        "spelling": 0.479,
        "crowd": -1.424,
    },
}
