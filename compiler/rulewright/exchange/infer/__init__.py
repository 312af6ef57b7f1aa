"""Works out what rows mean: where the tables are, what kind each is, and what to call things."""
