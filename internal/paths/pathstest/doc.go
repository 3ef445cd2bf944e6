// Package pathstest gives tests a real file system that ignores case and Unicode form and keeps both, as APFS does.
package pathstest
