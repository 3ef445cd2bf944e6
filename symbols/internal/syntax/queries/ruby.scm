(class name: (_) @name) @class
(module name: (_) @name) @module
(module body: (_ (method name: (_) @name) @method))
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(assignment left: (constant) @name) @constant
(comment) @comment

;; roles
(comment) @comment
[(string) (heredoc_body) (regex) (string_array) (subshell)] @string
(interpolation) @reference
