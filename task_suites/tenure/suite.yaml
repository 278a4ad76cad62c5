description: Seven jobs, each held for up to twelve days under rules that nobody wrote down, at eight levels.
source: tenure

# docs/tenure.md explains the levels, and how to ask for higher ones.
levels: [1, 2, 3, 4, 5, 6, 7, 8]
instances: 3
