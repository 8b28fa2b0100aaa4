# package.ts appends this to the module that jsii generates, which imports `builtins` and `typing`.
def _accept_snake_case_dicts(struct: type, name: str) -> None:
    """Lets the list `name` hold dicts with keys in snake case, like any other struct.

    jsii converts the keys of a dict only if it is a whole argument. In a list, it would refuse a required key, and drop
    an optional one. Keys in camel case keep working.
    """
    original = getattr(struct, name)

    def camel_case(key: str) -> str:
        first, *others = key.split("_")
        return first + "".join(word.capitalize() for word in others)

    def convert(item: typing.Any) -> typing.Any:
        return {camel_case(key): value for key, value in item.items()} if isinstance(item, dict) else item

    def read(self: typing.Any) -> typing.Any:
        items = original.fget(self)
        return None if items is None else [convert(item) for item in items]

    setattr(struct, name, builtins.property(read, doc=original.__doc__))
