package syntax

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
// Setting the threshold stops glibc from raising it to 64 MiB a thread, which malloc_trim wouldn't reach.
static void limit_spare(void) { mallopt(M_TRIM_THRESHOLD, 1 << 20); }
static void release(void) { malloc_trim(0); }
#else
static void limit_spare(void) {}
static void release(void) {}
#endif
*/
import "C"

import (
	"sync"
	"time"
)

// idleTime is how long after the last parse the memory of its trees goes back to the system.
const idleTime = 100 * time.Millisecond

// releaser exists because glibc keeps what trees have freed: 200 MB, after a large project has been indexed.
var releaser = sync.OnceValue(func() *time.Timer {
	C.limit_spare()
	return time.AfterFunc(idleTime, func() { C.release() })
})

func releaseWhenIdle() { releaser().Reset(idleTime) }
