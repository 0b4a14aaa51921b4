// Run replay.py on Pyodide. The argument is a directory with it, vectors.json and perceptron.py.
const { loadPyodide } = require("pyodide");

loadPyodide().then((pyodide) => {
  pyodide.mountNodeFS("/port", process.argv[2]);
  pyodide.runPython("import sys; sys.path.insert(0, '/port'); import replay; replay.main()");
});
