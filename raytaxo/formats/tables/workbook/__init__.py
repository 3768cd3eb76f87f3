"""Excel workbooks. They are read and patched as XML, since a library that loads and saves one
drops whatever it does not model: shapes, sparklines, the results of formulas."""
