; RUN: %cmem-inspect --block=32 %s | FileCheck %s
; RUN: %cmem-inspect --block=8,4 %s | FileCheck %s --check-prefix=ROWS

target triple = "nvptx64-nvidia-cuda"

@table = addrspace(4) global [64 x float] zeroinitializer #0

; CHECK-LABEL: ; halves: launched here with blocks of 32 threads
; CHECK: %x = {{.*}} ; i32 (a, a+1, ..., a+31) align=32 in [0,32) ways=32
; CHECK: %half = {{.*}} ; i32 (a x16, a+1 x16) align=2 in [0,2) ways=2
; CHECK: %i = {{.*}} ; i32 (a x16, a+1 x16) ways=2
; ROWS-LABEL: ; halves: launched here with blocks of 8x4 threads
; ROWS: %half = {{.*}} ; i32 0 ways=1
define ptx_kernel void @halves(i32 %n) "cmem-root"="halves" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %half = lshr i32 %x, 4
  %i = add i32 %half, %n
  %at = getelementptr float, ptr addrspace(4) @table, i32 %i
  %v = load volatile float, ptr addrspace(4) %at
  ret void
}

; Two uniform values meet under a choice by the data.
; CHECK-LABEL: ; chosen:
; CHECK: %data = {{.*}} ; i32 (a, b, ..., F) ways=32
; CHECK: %i = phi {{.*}} ways=2
define ptx_kernel void @chosen(ptr %in, i32 %n) "cmem-root"="chosen" {
entry:
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %own = getelementptr i32, ptr %in, i32 %x
  %data = load i32, ptr %own
  %large = icmp sgt i32 %data, 127
  br i1 %large, label %then, label %join
then:
  br label %join
join:
  %i = phi i32 [ 0, %entry ], [ %n, %then ]
  %at = getelementptr float, ptr addrspace(4) @table, i32 %i
  %v = load volatile float, ptr addrspace(4) %at
  ret void
}

; CHECK-LABEL: ; guarded:
; CHECK: %at = {{.*}} ; &table + i64 (a, a+4, ..., a+124) align=128 in [0,9) ways=3
define ptx_kernel void @guarded() "cmem-root"="guarded" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %few = icmp ult i32 %x, 3
  br i1 %few, label %read, label %done
read:
  %at = getelementptr float, ptr addrspace(4) @table, i32 %x
  %v = load volatile float, ptr addrspace(4) %at
  br label %done
done:
  ret void
}

attributes #0 = { "cmem-variable"="table" }
