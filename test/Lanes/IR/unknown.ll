; An operation that no table knows leaves a read undecided, never uniform.
; RUN: %cmem-inspect --print=reads %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

@table = addrspace(4) global [64 x float] zeroinitializer #0

declare i32 @llvm.nvvm.future(i32)
declare i32 @llvm.nvvm.read.ptx.sreg.future()

define internal void @read(i32 %i) {
  %at = getelementptr float, ptr addrspace(4) @table, i32 %i
  %v = load volatile float, ptr addrspace(4) %at
  ret void
}

; Kernels with one result are listed together.
; CHECK: intrinsic, register, otherTarget, opcode:
; CHECK-NEXT: table at nowhere: unknown
define ptx_kernel void @intrinsic(i32 %n) "cmem-root"="intrinsic" {
  %i = call i32 @llvm.nvvm.future(i32 %n)
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @register() "cmem-root"="register" {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.future()
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @otherTarget() "cmem-root"="otherTarget" {
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @opcode(i32 %n) "cmem-root"="opcode" {
  %i = call i32 asm "future.u32 $0, $1;", "=r,r"(i32 %n)
  call void @read(i32 %i)
  ret void
}

; CHECK: arithmetic, processor, generic, knownOpcode:
; CHECK-NEXT: table at nowhere: uniform
define ptx_kernel void @arithmetic(i32 %n) "cmem-root"="arithmetic" {
  %i = call i32 @llvm.nvvm.prmt(i32 %n, i32 0, i32 %n)
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @processor() "cmem-root"="processor" {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.smid()
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @generic(i32 %n) "cmem-root"="generic" {
  %i = call i32 @llvm.bswap.i32(i32 %n)
  call void @read(i32 %i)
  ret void
}
define ptx_kernel void @knownOpcode(i32 %n) "cmem-root"="knownOpcode" {
  %i = call i32 asm "bfind.u32 $0, $1;", "=r,r"(i32 %n)
  call void @read(i32 %i)
  ret void
}

attributes #0 = { "cmem-variable"="table" }
