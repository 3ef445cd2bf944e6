;; roles
(jsx_text) @string
