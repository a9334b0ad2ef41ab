// Result structs as read-only Python classes that print and pickle.
#pragma once

#include <utility>

#include "bindings.hpp"

namespace kriga::python {

template <typename Struct, typename Value>
struct Field {
  Field(const char* field_name, Value Struct::*field_member)
      : name(field_name), member(field_member) {}

  const char* name;
  Value Struct::*member;
};

inline nb::str record_repr(nb::handle self) {
  nb::list fields;
  for (const nb::handle name : self.attr("__match_args__")) {
    fields.append(nb::str("{}={!r}").format(name, self.attr(name)));
  }
  return nb::str("{}({})").format(self.type().attr("__name__"), nb::str(", ").attr("join")(fields));
}

inline nb::tuple record_reduce(nb::handle self) {
  nb::list values;
  for (const nb::handle name : self.attr("__match_args__")) values.append(self.attr(name));
  return nb::make_tuple(self.type(), nb::tuple(values));
}

template <typename Struct, typename... Values>
nb::class_<Struct> record(nb::module_& module, const char* name, const char* doc,
                          Field<Struct, Values>... fields) {
  nb::class_<Struct> bound(module, name, doc);
  bound.def(
      "__init__",
      [fields...](Struct* self, Values... values) {
        new (self) Struct();
        ((self->*fields.member = std::move(values)), ...);
      },
      nb::arg(fields.name)...);
  (bound.def_ro(fields.name, fields.member), ...);
  bound.attr("__match_args__") = nb::make_tuple(fields.name...);
  return bound.def("__repr__", &record_repr).def("__reduce__", &record_reduce);
}

}  // namespace kriga::python
