package layer

import "syscall"

func changeTime(stat *syscall.Stat_t) int64 { return stat.Ctimespec.Nano() }

func birthTime(_ string, stat *syscall.Stat_t) int64 { return stat.Birthtimespec.Nano() }
