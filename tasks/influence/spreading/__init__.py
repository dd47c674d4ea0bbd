"""What nodes set off: the models, each node's influence, and the reach of a set.

All three models come to one picture. In each run some links are *live*, and the outbreak is
whatever its first nodes can reach along live links (Kempe, Kleinberg and Tardos, 2003).
"""
