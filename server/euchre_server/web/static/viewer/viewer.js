// What a page includes. The viewer itself is the modules beside this file.
import("./start.js");
