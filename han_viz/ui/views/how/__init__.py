"""How it works: HAN and SASE computing the visitor's own text, step by step."""
