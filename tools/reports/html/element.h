// A thin wrapper of pugixml for building the HTML report. Text enters the page only through these functions, which
// escape it, so a program's strings can never become markup.
#pragma once

#include <pugixml.hpp>
#include <string>

#include "runtime/base/printable.h"

namespace strictmpi::reports {

// A handle to an element, which the document owns.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  Element add(const char* tag, const std::string& classes = "") const {
    const Element child(pugi::xml_node(node_).append_child(tag));
    return classes.empty() ? child : child.set("class", classes);
  }

  Element text(const std::string& text) const {
    pugi::xml_node(node_).append_child(pugi::node_pcdata).set_value(printable(text).c_str());
    return *this;
  }

  Element set(const char* attribute, const std::string& value) const {
    pugi::xml_node(node_).append_attribute(attribute) = printable(value).c_str();
    return *this;
  }

  Element set(const char* attribute, long value) const { return set(attribute, std::to_string(value)); }

 private:
  pugi::xml_node node_;
};

}  // namespace strictmpi::reports
