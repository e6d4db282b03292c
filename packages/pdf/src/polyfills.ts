// What PDF.js uses, Node 20 lacks, and unpdf does not add.
import 'core-js/es/array-buffer/transfer-to-fixed-length.js';
import 'core-js/es/iterator/index.js';
import 'core-js/es/set/intersection.js';
