"""Getting jobs through a cluster and their results into a store. No science here."""
