; The slice keeps what feeds an address and what decides who reads, and nothing else.
; RUN: %cmem-inspect --print=slice %s | FileCheck %s --implicit-check-not=fmul \
; RUN:   --implicit-check-not=store --implicit-check-not=@other

target triple = "nvptx64-nvidia-cuda"

@table = addrspace(4) global [64 x float] zeroinitializer #0

; CHECK-LABEL: @lookup(
; CHECK: %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
; CHECK: %few = icmp ult i32 %x, 4
; CHECK: br i1 %few
; CHECK: %at = getelementptr float, ptr addrspace(4) @table, i32 %x
; CHECK: load volatile float, ptr addrspace(4) %at, {{.*}} !cmem.read
define ptx_kernel void @lookup(ptr %out) "cmem-root"="lookup" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %few = icmp ult i32 %x, 4
  br i1 %few, label %read, label %done
read:
  %at = getelementptr float, ptr addrspace(4) @table, i32 %x
  %v = load float, ptr addrspace(4) %at
  %square = fmul float %v, %v
  store float %square, ptr %out
  br label %done
done:
  ret void
}

; A read at the block's number is uniform whoever runs it, so the test of its branch goes.
; CHECK-LABEL: @byBlock(
; CHECK-NOT: tid.x
; CHECK: load volatile float
define ptx_kernel void @byBlock(ptr %out) "cmem-root"="byBlock" {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %few = icmp ult i32 %x, 4
  br i1 %few, label %read, label %done
read:
  %at = getelementptr float, ptr addrspace(4) @table, i32 %block
  %v = load float, ptr addrspace(4) %at
  store float %v, ptr %out
  br label %done
done:
  ret void
}

define ptx_kernel void @other(ptr %out) "cmem-root"="other" {
  store float 1.0, ptr %out
  ret void
}

attributes #0 = { "cmem-variable"="table" }
