(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @class
(enum_declaration name: (_) @name) @enum
(internal_module name: (_) @name) @namespace
(module name: (_) @name) @module
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @method
(abstract_method_signature name: (_) @name) @method
(method_signature name: (property_identifier) @name) @method @prototype
(function_signature name: (_) @name) @function @prototype

;; roles
(public_field_definition name: (_) @definition)
(property_signature name: (_) @definition)
(enum_body name: (_) @definition)
(enum_assignment name: (_) @definition)
