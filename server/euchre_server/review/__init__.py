"""Reviews of games: what each move was worth, given what its seat knew.

`findings` has the result's types, and loads nothing heavy. `reviewing.review_game` makes one.
"""
