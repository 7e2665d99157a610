# Joins the page's files into one string literal for render/html.cpp.
block()
  set(page ${CMAKE_CURRENT_LIST_DIR})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page}/page.html ${page}/page.css ${page}/page.js
               ${page}/columns.js)
  file(READ ${page}/columns.js columns)
  file(READ ${page}/page.css css)
  file(READ ${page}/page.js js)
  file(READ ${page}/page.html html)
  string(CONFIGURE "${html}" html @ONLY)
  file(CONFIGURE OUTPUT page/page.inc CONTENT [[R"page(@html@)page"]] @ONLY)
  target_include_directories(corosize_render PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)
endblock()
