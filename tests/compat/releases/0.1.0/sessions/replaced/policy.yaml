extends: full-auto
