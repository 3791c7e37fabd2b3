"""The console's GraphQL documents. As a program, it prints their types for TypeScript."""

import re

import graphql as gql

from app.console.routes import STATIC
from app.graphql.schema import build_schema

DEFINITION = re.compile(r"`((?:query|mutation|subscription|fragment)\b[^`]*)`")
SCALARS = {"Int": "number", "Float": "number", "Boolean": "boolean", "JSON": "any"}


def sources():
    return [each for each in STATIC.rglob("*.js") if not {"vendor", "explorer"} & {*each.parts}]


def document():
    """Every operation and fragment, as one document."""
    texts = [text for file in sources() for text in DEFINITION.findall(file.read_text())]
    return gql.parse("\n".join(texts))


class Declarations:
    def __init__(self, schema, definitions):
        self.schema = schema
        self.operations = [d for d in definitions if isinstance(d, gql.OperationDefinitionNode)]
        self.fragments = {d.name.value: d for d in definitions if d.kind == "fragment_definition"}

    def __str__(self):
        inputs = [
            f"interface {name}Value {self.members(each.fields)}"
            for name, each in self.schema.type_map.items()
            if gql.is_input_object_type(each)
        ]
        operations = [self.operation(each) for each in self.operations]
        return "\n".join([*inputs, "interface Operations {", *operations, "}"])

    def operation(self, node):
        variables = self.members(
            {
                each.variable.name.value: gql.GraphQLInputField(
                    gql.type_from_ast(self.schema, each.type)
                )
                for each in node.variable_definitions or ()
            }
        )
        result = self.selected(self.schema.get_root_type(node.operation), node.selection_set)
        return f"{node.name.value}: {{ variables: {variables}; result: {result} }};"

    def members(self, inputs):
        lines = (
            f"{name}{'' if gql.is_required_input_field(each) else '?'}: {self.type(each.type)};"
            for name, each in inputs.items()
        )
        return f"{{ {' '.join(lines)} }}"

    def type(self, of, selections=None):
        bare = gql.get_nullable_type(of)
        if gql.is_list_type(bare):
            text = f"Array<{self.type(bare.of_type, selections)}>"
        elif selections:
            text = self.selected(bare, selections)
        elif gql.is_enum_type(bare):
            text = " | ".join(f'"{name}"' for name in bare.values)
        elif gql.is_input_object_type(bare):
            text = f"{bare.name}Value"
        else:
            text = SCALARS.get(bare.name, "string")
        return text if gql.is_non_null_type(of) else f"{text} | null"

    def selected(self, parent, selections):
        fields, spreads = [], []
        for node in selections.selections:
            if isinstance(node, gql.FieldNode):
                of = self.schema.get_field(parent, node.name.value).type
                name = (node.alias or node.name).value
                fields.append(f"{name}: {self.type(of, node.selection_set)};")
            else:
                part = self.fragments[node.name.value] if node.kind == "fragment_spread" else node
                on = self.schema.get_type(part.type_condition.name.value)
                spreads.append(self.selected(on, part.selection_set))
        return " & ".join([f"{{ {' '.join(fields)} }}", *spreads])


if __name__ == "__main__":
    schema, whole = build_schema(), document()
    if errors := gql.validate(schema, whole):
        raise SystemExit("\n\n".join(map(str, errors)))
    print(Declarations(schema, whole.definitions))
