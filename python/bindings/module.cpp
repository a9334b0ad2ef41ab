#include <cstring>
#include <exception>

#include "bindings.hpp"
#include "kriga/error.hpp"

namespace kriga::python {
namespace {

void raise_as(const char* name, const Error& error) {
  // A message may quote a path, or cut a formula, in bytes that are no UTF-8.
  const auto length = static_cast<Py_ssize_t>(std::strlen(error.what()));
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(error.what(), length, "replace"));
  PyErr_SetObject(nb::module_::import_("kriga.errors").attr(name).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Interrupted& error) {
    // A signal handler that stopped the work has already set its own exception.
    if (PyErr_Occurred() == nullptr) raise_as("Interrupted", error);
  } catch (const FormulaError& error) {
    raise_as("FormulaError", error);
  } catch (const UsageError& error) {
    raise_as("UsageError", error);
  } catch (const DataError& error) {
    raise_as("DataError", error);
  } catch (const FitError& error) {
    raise_as("FitError", error);
  } catch (const UnsupportedError& error) {
    raise_as("UnsupportedError", error);
  } catch (const LimitError& error) {
    raise_as("LimitError", error);
  } catch (const FileError& error) {
    raise_as("FileError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace
}  // namespace kriga::python

NB_MODULE(_core, module) {
  using namespace kriga::python;
  // A model that holds a user's function holds that function's globals, and so often itself.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_execution(module);
  bind_kernel(module);
  bind_table(module);
  bind_prediction(module);
  bind_report(module);
  bind_model(module);
  bind_point_predictor(module);
  bind_invert(module);
  bind_suggest(module);
  bind_sensitivity(module);
  bind_shared_kernel(module);
  bind_tiles(module);
}
