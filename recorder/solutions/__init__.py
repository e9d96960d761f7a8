"""The library of reports, its ranker, offers and the community client."""
