[(block) (members) (accessors) (enum_cases) (initializer_list) (comment)] @fold
