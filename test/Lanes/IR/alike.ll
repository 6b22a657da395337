; Kernels share an analysis only if they are the same in all that can change a count.
; RUN: %cmem-inspect --print=reads %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

@table = addrspace(4) global [16 x i8] zeroinitializer #0

; CHECK: bytes, same:
; CHECK-NEXT: ways=16
define ptx_kernel void @bytes() "cmem-root"="bytes" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = and i32 %x, 15
  %at = getelementptr i8, ptr addrspace(4) @table, i32 %i
  %v = load volatile i32, ptr addrspace(4) %at, align 1
  ret void
}
define ptx_kernel void @same() "cmem-root"="same" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = and i32 %x, 15
  %at = getelementptr i8, ptr addrspace(4) @table, i32 %i
  %v = load volatile i32, ptr addrspace(4) %at, align 1
  ret void
}

; CHECK: aligned:
; CHECK-NEXT: ways=4
define ptx_kernel void @aligned() "cmem-root"="aligned" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = and i32 %x, 15
  %at = getelementptr i8, ptr addrspace(4) @table, i32 %i
  %v = load volatile i32, ptr addrspace(4) %at, align 4
  ret void
}

; CHECK: masked:
; CHECK-NEXT: ways=2
define ptx_kernel void @masked() "cmem-root"="masked" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %i = and i32 %x, 1
  %at = getelementptr i8, ptr addrspace(4) @table, i32 %i
  %v = load volatile i32, ptr addrspace(4) %at, align 1
  ret void
}

attributes #0 = { "cmem-variable"="table" }
