# Everything goes into one pair of files.
{"files": [{"name": "looma_spec", "api": [["looma_spec", "*"], ["core", "convert", "*"]], "private": [["*"]]}]}
