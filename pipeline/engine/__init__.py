"""Getting a study's jobs through a cluster and into a store. It knows no kind of study."""
