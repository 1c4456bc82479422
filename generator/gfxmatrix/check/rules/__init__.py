"""One rule per module. A rule's docstring is its manual page, and the tests run the examples in it."""
